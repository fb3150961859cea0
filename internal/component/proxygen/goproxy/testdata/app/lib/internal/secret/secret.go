package secret

type (
	Token struct{}
	Key   struct{}
)
