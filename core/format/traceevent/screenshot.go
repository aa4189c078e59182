package traceevent

import (
	"encoding/base64"
	"encoding/binary"

	"github.com/tracefold/tracefold/core/profile"
)

const screenshotType = "CompositorScreenshot"

// addScreenshot turns a marker that holds one of Chromium's screenshots into
// the kind that viewers draw, and that sanitizing removes.
func (r *reader) addScreenshot(mark *row) bool {
	if r.Strings.Get(r.sites.list[mark.site].name) != "Screenshot" {
		return false
	}
	image := profile.ParseObject(r.event.Value(keyArgs)).Text("snapshot")
	if image == "" {
		return false
	}
	width, height := jpegSize(image)
	var payload profile.Object
	payload.SetText("type", screenshotType)
	payload.SetFloat("url", float64(r.Strings.Intern("data:image/jpeg;base64,"+image)))
	payload.SetText("windowID", "0")
	payload.SetFloat("windowWidth", float64(width))
	payload.SetFloat("windowHeight", float64(height))
	name := r.Strings.Intern(screenshotType)
	mark.site, mark.payload = r.sites.add(name, r.sites.list[mark.site].category), r.payloads.add(payload.JSON(), name)
	return true
}

// jpegSize finds the frame header of a JPEG image in base64. It saves linking
// a whole decoder. An image without one is taken to be square.
func jpegSize(image string) (width, height uint16) {
	const headers = 4 << 10
	data, _ := base64.StdEncoding.DecodeString(image[:min(len(image), headers)])
	for i := 2; i+9 <= len(data) && data[i] == 0xff; i += 2 + int(binary.BigEndian.Uint16(data[i+2:])) {
		if kind := data[i+1]; kind >= 0xc0 && kind <= 0xc2 {
			return binary.BigEndian.Uint16(data[i+7:]), binary.BigEndian.Uint16(data[i+5:])
		}
	}
	return 1, 1
}
