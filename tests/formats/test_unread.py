import pytest

from causaldiagrams.api.theory import load
from causaldiagrams.base.errors import InputError


@pytest.mark.parametrize(
    ("file", "content", "name"),
    [
        ("n.dne", b"// ~->[DNET-1]->~\nbnet N {\n};\n", "Netica"),
        ("n", b"// ~->[DNET-1]->~\nbnet N {\n};\n", "Netica"),
        ("n.UAI", b"BAYES\n1\n2\n1\n1 0\n", "UAI"),
        ("n.dsc", b'belief network "unknown"\n', "DSC"),
        ("g.xml", b'<?xml version="1.0"?>\n<graphml xmlns="g"></graphml>', "GraphML"),
        ("g.txt", b"Graph Nodes:\nX;Y\n\nGraph Edges:\n1. X --> Y\n", "Tetrad"),
        ("g.net", b'*Vertices 2\n1 "A"\n2 "B"\n', "Pajek"),
        ("g.txt", b"graph TD\n A --> B\n", "Mermaid"),
        ("g.txt", b"[A][B|A]", "bnlearn"),
        ("d.xlsx", b"PK\x03\x04\xff", "Excel"),
    ],
)
def test_a_format_that_is_not_read_is_named(tmp_path, file, content, name):
    (tmp_path / file).write_bytes(content)
    (tmp_path / "plain.ctheory").write_text(f'import "{file}"')
    (tmp_path / "named.ctheory").write_text(f'import "{file}" as N')
    for opened in [file, "plain.ctheory", "named.ctheory"]:
        with pytest.raises(InputError, match=f"{name}.* is not read"):
            load(tmp_path / opened)
