from support.disks import snapshot_of


def read(folder, content):
    return snapshot_of(folder, {"a.yaml": content}).document("yaml", "a.yaml")


def test_a_file_from_a_windows_editor_has_its_value_and_lines(tmp_path):
    document = read(tmp_path, "# note\r\nsteps:\r\n  - a/b: 1\r\n  - off\r\n".encode("utf-16"))
    assert (document.value, document.error) == ({"steps": [{"a/b": 1}, "off"]}, None)
    assert document.key_lines == {"": 2, "/steps": 2, "/steps/0": 3, "/steps/0/a~1b": 3, "/steps/1": 4}


def test_a_syntax_error_is_data(tmp_path):
    document = read(tmp_path, "a: 1\na: 2\n")
    assert (document.value, document.error_line, document.key_lines) == (None, 2, {})
    assert document.error == "line 2, column 1: the key `a` is repeated; it is first given on line 1"
