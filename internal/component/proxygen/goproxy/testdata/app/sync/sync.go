package sync

type Job struct{}
