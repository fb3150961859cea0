package toolchain

// SourceTree lets a test build libstint with one more folder.
var SourceTree = &sourceTree
