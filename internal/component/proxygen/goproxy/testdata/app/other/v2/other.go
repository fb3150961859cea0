package cca

type Thing struct{}
