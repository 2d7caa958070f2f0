"""Writes the table of src/api/bundled.h from the named files."""
import sys
from pathlib import Path


def literal(content: bytes) -> str:
    return '"' + "".join(f"\\{byte:03o}" for byte in content) + '"'


print('#include "api/bundled.h"\n\nconst BundledFile bundled_files[] = {')
for name in sorted(sys.argv[1:]):
    content = Path(name).read_bytes()
    print(f"{{{literal(name.encode())}, {literal(content)}, {len(content)}}},")
print("{0}};")
