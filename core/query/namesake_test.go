package query

import (
	"testing"

	"github.com/tracefold/tracefold/core/profile/profiletest"
)

func TestSharesName(t *testing.T) {
	p := profiletest.FromStacks("main a", "main b", "main c", "main d")
	funcs := &p.Funcs
	// Two functions named a on different lines, and two copies of c that nothing tells apart.
	funcs.Name[2], funcs.Line[2] = funcs.Name[1], 7
	funcs.Name[4] = funcs.Name[3]

	rows := mustView(t, New(p), ViewRequest{TreeParts: TreeParts{Functions: &FunctionsRequest{Page: everyRow}}}).Functions.Rows
	expect(t, "rows", len(rows), 4)
	for _, row := range rows {
		expect(t, row.Name, row.SharesName, row.Name == "a")
	}
}
