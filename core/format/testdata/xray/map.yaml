---
- { id: 1, address: 0x21D30, function: 0x21D30, kind: function-enter, always-instrument: false, function-name: leaf, version: 2 }
- { id: 1, address: 0x21D72, function: 0x21D30, kind: function-exit, always-instrument: false, function-name: leaf, version: 2 }
- { id: 2, address: 0x21D80, function: 0x21D80, kind: function-enter, always-instrument: false, function-name: branch, version: 2 }
- { id: 2, address: 0x21D9A, function: 0x21D80, kind: function-exit, always-instrument: false, function-name: branch, version: 2 }
- { id: 3, address: 0x21DB0, function: 0x21DB0, kind: function-enter, always-instrument: false, function-name: main, version: 2 }
- { id: 3, address: 0x21DDC, function: 0x21DB0, kind: function-exit, always-instrument: false, function-name: main, version: 2 }
...
