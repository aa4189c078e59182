package marker

import (
	"math"
	"strconv"
	"strings"

	"github.com/tracefold/tracefold/core/jsonscan"
	"github.com/tracefold/tracefold/core/profile"
)

// formatField formats a value that is not null. field may be nil.
func (x *Index) formatField(field *profile.Field, value []byte) string {
	switch {
	case field == nil:
		return plain(value)
	case field.Format == "" && value[0] == '[':
		return x.formatTable(profile.ParseObject(field.Extra.Get("format")), value)
	}
	return x.format(field.Format, value)
}

func plain(value []byte) string { return string(jsonscan.Unquote(value)) }

// format shows a value as it is written if it does not suit its format.
func (x *Index) format(format string, value []byte) string {
	switch format {
	case "unique-string", "flow-id", "terminating-flow-id":
		if value[0] != '"' {
			return x.p.Strings.Get(stringIndex(value, x.p.Strings.Len()))
		}
	case "pid":
		return x.formatProcess(plain(value))
	case "tid":
		return x.formatThread(plain(value))
	case "list":
		if value[0] == '[' {
			var items []string
			for _, item := range profile.ParseList(value) {
				items = append(items, plain(item))
			}
			return strings.Join(items, ", ")
		}
	case "hexadecimal":
		// An address has more digits than a float64.
		if whole, err := strconv.ParseUint(string(value), 10, 64); err == nil {
			return "0x" + strconv.FormatUint(whole, 16)
		}
		if whole, err := strconv.ParseInt(string(value), 10, 64); err == nil {
			return "-0x" + strconv.FormatUint(uint64(-whole), 16)
		}
	default:
		if number, err := strconv.ParseFloat(string(value), 64); err == nil {
			return x.formatNumber(format, number, value)
		}
	}
	return plain(value)
}

func (x *Index) formatNumber(format string, number float64, value []byte) string {
	switch format {
	case "duration":
		return formatDuration(number)
	case "time":
		return formatDuration(x.sinceFirstEvent(number))
	case "seconds": // the value is in ms all the same
		return decimal(number/1000) + " s"
	case "milliseconds":
		return decimal(number) + " ms"
	case "microseconds":
		return decimal(number) + " µs"
	case "nanoseconds":
		return decimal(number) + " ns"
	case "bytes":
		return scaled(number, "B", "kB", "MB", "GB", "TB")
	case "percentage":
		return decimal(100*number) + "%"
	case "decimal":
		return decimal(number)
	case "integer":
		if strings.ContainsAny(string(value), ".eE") {
			return decimal(math.Round(number))
		}
	}
	return string(value)
}

// decimal rounds to three decimals, or to three digits if that keeps more.
func decimal(number float64) string {
	if number == 0 {
		return "0"
	}
	if math.Abs(number) < 0.1 {
		return strconv.FormatFloat(number, 'g', 3, 64)
	}
	return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(number, 'f', 3, 64), "0"), ".")
}

// scaled picks from units that are each a thousand of the one before.
func scaled(number float64, units ...string) string {
	for len(units) > 1 && math.Abs(number) >= 999.9995 {
		number, units = number/1000, units[1:]
	}
	return decimal(number) + " " + units[0]
}

func formatDuration(ms float64) string {
	if ms == 0 {
		return "0 ms"
	}
	return scaled(ms*1e6, "ns", "µs", "ms", "s")
}

func (x *Index) formatProcess(pid string) string {
	for _, t := range x.p.Threads {
		if t.PID == pid && t.ProcessName != "" {
			return t.ProcessName + " (" + pid + ")"
		}
	}
	return pid
}

func (x *Index) formatThread(tid string) string {
	for i, t := range x.p.Threads {
		if t.TID == tid {
			return x.threadTitle(int32(i))
		}
	}
	return tid
}

// formatTable gives "(cell, cell), (cell, cell)", with the headings first if there are any.
func (x *Index) formatTable(format profile.Object, value []byte) string {
	var formats, headings, rows []string
	for _, column := range profile.ParseList(format.Get("columns")) {
		column := profile.ParseObject(column)
		formats, headings = append(formats, column.Text("type")), append(headings, column.Text("label"))
	}
	if strings.Join(headings, "") != "" {
		rows = append(rows, "("+strings.Join(headings, ", ")+")")
	}
	for _, row := range profile.ParseList(value) {
		if row[0] != '[' || formats == nil {
			return plain(value)
		}
		var cells []string
		for i, cell := range profile.ParseList(row) {
			switch {
			case cell[0] == 'n':
				cells = append(cells, "")
			case i < len(formats):
				cells = append(cells, x.format(formats[i], cell))
			default:
				cells = append(cells, plain(cell))
			}
		}
		rows = append(rows, "("+strings.Join(cells, ", ")+")")
	}
	return strings.Join(rows, ", ")
}
