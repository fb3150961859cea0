// Package early runs before the Go runtime has started. The stint command imports it for two effects.
//
// It records [inherit.Original]. And it lets the runtime start under low limits:
//
//   - The runtime reserves over 600 MiB of addresses, of which it uses a few, and `ulimit -v` counts
//     them all. Under that limit, a reservation is therefore only an address in a range where the
//     kernel puts nothing. The runtime maps each part with MAP_FIXED before it uses it.
//   - The soft limit of `ulimit -u` is raised for the runtime's threads.
//
// Go has no hook that early, but it sends its calls of mmap through C if the variable _cgo_mmap
// is set. A build without cgo sets that variable. A build with cgo does the same work in C.
package early
