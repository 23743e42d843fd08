package sdk

import "sync"

var caches = sync.OnceValue(func() *Matcher {
	return MustMatcher(
		"~/{.cache,Library/Caches,AppData/Local/{npm-cache,pip/cache,Yarn/Cache,go-build}}/", "~/Library/Developer/Xcode/DerivedData/",
		"~/{.npm,.pnpm-store,.local/share/pnpm/store,.yarn/{cache,berry/cache},.bun/install/cache,.node-gyp,.ccache}/",
		"~/{.cargo/{registry,git},go/pkg,.gradle/{caches,daemon,wrapper},.m2/repository,.ivy2/cache,.nuget/packages,.pub-cache,.composer/cache}/",
	)
})

// InCache reports whether path is in one of the home folder's caches, which their programs fill again.
func (e *Effects) InCache(path string) bool {
	return Within(path, e.Home) && len(caches().AppendHits(nil, e, path, false)) > 0
}
