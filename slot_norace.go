//go:build !race

package stint

func (*slot) handOver() {}
func (*slot) takeOver() {}
