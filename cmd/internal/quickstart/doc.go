// Package quickstart has only tests. They follow the manual as a reader would: they run the
// clients' examples and the guides, from outside the checkout, against the whole service.
package quickstart
