// Package query answers the questions that the API asks about one profile.
package query
