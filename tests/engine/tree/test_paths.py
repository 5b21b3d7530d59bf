import pytest

from policy_check.tree import paths


@pytest.mark.parametrize(
    ("folder", "path", "expected"),
    [
        ("/p", "./a//b/", "/p/a/b"),
        ("/p", "", "/p"),
        ("/p", "a/../../q", "/q"),
        ("/p", "//etc", "/etc"),
        ("/p", "C:\\a", "/p/C:\\a"),
        ("/", "..", "/"),
        ("C:/p", "a\\b", "C:/p/a/b"),
        ("C:/p", "..\\q", "C:/q"),
        ("C:/p", "D:\\q", "D:/q"),
        ("//server/share/p", "../../q", "//server/share/q"),
    ],
)
def test_a_path_is_located_in_the_flavour_of_its_folder(folder, path, expected):
    assert paths.locate(folder, path) == expected


@pytest.mark.parametrize("root", ["/", "C:/", "//server/share/"])
def test_a_root_is_its_own_parent(root):
    assert paths.split(root) == (root, "")
    assert paths.split(paths.join(root, "a")) == (root, "a")


def test_a_folder_does_not_contain_a_neighbour_with_a_longer_name():
    assert paths.contains("/p", "/p/a")
    assert not paths.contains("/p", "/private")
    assert paths.relative_to("/p", "/private") == "/private"
