# As try.py.
while read -r op a b; do
  case $op in
    read) cat "$a" ;; write) (echo changed >"$a") ;; delete) rm -f "$a" ;; rename) mv -fT "$a" "$b" ;;
    link) ln "$a" "$b" ;; symlink) ln -s "$a" "$b" ;; chmod) chmod 0 "$a" ;; kill) kill "$a" ;;
  esac && echo done || echo refused
done
