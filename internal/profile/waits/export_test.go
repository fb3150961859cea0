package waits

// StoreWithin is StoreFromTraces with less room for operations.
var StoreWithin = storeFromTraces
