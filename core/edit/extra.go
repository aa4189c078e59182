package edit

import (
	"math"
	"slices"
	"strconv"

	"github.com/tracefold/tracefold/core/jsonwrite"
	"github.com/tracefold/tracefold/core/profile"
)

// The model keeps rare members as JSON text that nothing has checked. So these
// helpers leave a member alone if it is missing or of another type.

func startsWith(value []byte, first byte) bool { return len(value) > 0 && value[0] == first }

// editList replaces each element of an array, or drops it if edit returns nil.
func editList(o *profile.Object, key string, edit func(i int, element []byte) []byte) {
	if value := o.Get(key); startsWith(value, '[') {
		var kept [][]byte
		for i, element := range profile.ParseList(value) {
			if element = edit(i, element); element != nil {
				kept = append(kept, element)
			}
		}
		o.Set(key, listJSON(kept))
	}
}

// editObjects edits each object of an array, and keeps it if edit says so.
func editObjects(o *profile.Object, key string, edit func(*profile.Object) bool) {
	editList(o, key, func(_ int, element []byte) []byte {
		if object := profile.ParseObject(element); edit(&object) {
			return object.JSON()
		}
		return nil
	})
}

// editNumbers changes members that are numbers, and the numbers in those that are arrays.
func editNumbers(o *profile.Object, change func(float64) float64, keys ...string) {
	for _, key := range keys {
		if value := o.Float(key); !math.IsNaN(value) {
			o.SetFloat(key, change(value))
		}
		editList(o, key, func(_ int, element []byte) []byte {
			if value := number(element); !math.IsNaN(value) {
				return jsonwrite.AppendFloat(nil, change(value))
			}
			return element
		})
	}
}

// keepRows filters a table that is an object of arrays and their length.
func keepRows(table *profile.Object, keep []bool) {
	for _, column := range *table {
		editList(table, column.Key, func(i int, cell []byte) []byte {
			if i < len(keep) && keep[i] {
				return cell
			}
			return nil
		})
	}
	table.SetFloat("length", float64(len(slices.DeleteFunc(slices.Clone(keep), func(kept bool) bool { return !kept }))))
}

func number(value []byte) float64 {
	if parsed, err := strconv.ParseFloat(string(value), 64); err == nil {
		return parsed
	}
	return math.NaN()
}

func numbers(list []byte) (values []float64) {
	for _, element := range profile.ParseList(list) {
		values = append(values, number(element))
	}
	return values
}

func listJSON(elements [][]byte) []byte {
	return profile.ListJSON(elements, func(element []byte) []byte { return element })
}

// indexBelow returns a number as an index into size rows, or None.
func indexBelow(value float64, size int) int32 {
	if value >= 0 && value < float64(size) {
		return int32(value)
	}
	return profile.None
}
