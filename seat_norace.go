//go:build !race

package stint

func (*seat) handOver() {}
func (*seat) takeOver() {}
