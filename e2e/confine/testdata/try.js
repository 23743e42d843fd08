// As try.py.
const fs = require("fs");
const ops = {
  read: (p) => console.log(fs.readFileSync(p, "utf8")), write: (p) => fs.writeFileSync(p, "changed"), delete: fs.unlinkSync,
  rename: fs.renameSync, link: fs.linkSync, symlink: fs.symlinkSync, chmod: (p) => fs.chmodSync(p, 0), kill: (p) => process.kill(+p),
};
for (const line of fs.readFileSync(0, "utf8").trim().split("\n")) {
  const [op, ...paths] = line.split(" ");
  try {
    ops[op](...paths);
    console.log("done");
  } catch (e) {
    console.log(["EACCES", "EPERM"].includes(e.code) ? "refused" : e.code);
  }
}
