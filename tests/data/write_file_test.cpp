#include <hyperplane/data/write_file.hpp>

#include "support/files.hpp"

namespace write_file_test {

namespace fs = std::filesystem;

TEST_CASE("a write that is not committed leaves the old file, and nothing else") {
  support::Folder folder;
  const auto path = folder.file("old");
  hp::OutputFile(path).write("new");
  CHECK(support::content_of(path) == "old");
  CHECK(folder.size() == 1);
}

TEST_CASE("a file is replaced through its link, and stays private") {
  support::Folder folder;
  const auto path = folder.file("old");
  const auto private_use = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(path, private_use);
  fs::create_symlink(path, folder / "link");
  hp::write_file(folder / "link", "new");
  CHECK(support::content_of(path) == "new");
  CHECK(fs::status(path).permissions() == private_use);
  CHECK(folder.size() == 2);
}

TEST_CASE("a file is written through a dangling link, and under all of its names") {
  support::Folder folder;
  fs::create_symlink("target", folder / "link");
  hp::write_file(folder / "link", "first");
  CHECK(fs::is_symlink(folder / "link"));
  fs::create_hard_link(folder / "target", folder / "twin");
  for (const std::string& content : {std::string(40'000, 'x') + "longer", std::string("short"), std::string()}) {
    hp::write_file(folder / "target", content);
    hp::OutputFile(folder / "target").write("never committed");
    CHECK(support::content_of(folder / "twin") == content);
  }
  CHECK(folder.size() == 3);
  fs::create_symlink("loop", folder / "loop");
  CHECK_ERROR("cannot write", hp::write_file(folder / "loop", "x"));
  CHECK_ERROR("cannot write", hp::write_file(folder / "", "x"));
}

#ifndef _WIN32
TEST_CASE("a file is written just where its permissions allow, and keeps its owner") {
  support::Folder folder;
  const auto path = folder.file("old");
  fs::permissions(path, fs::perms::owner_read);
  if (::geteuid() == 0) {
    REQUIRE(::chown(path.c_str(), 4321, 4321) == 0);
    hp::write_file(path, "new");
    struct stat after {};
    REQUIRE(::stat(path.c_str(), &after) == 0);
    CHECK(after.st_uid == 4321);
    CHECK(after.st_gid == 4321);
  } else {
    CHECK_ERROR("Permission denied", hp::write_file(path, "new"));
    CHECK(support::content_of(path) == "old");
    fs::permissions(path, fs::perms::owner_all);
    fs::permissions(path.parent_path(), fs::perms::owner_write, fs::perm_options::remove);
    hp::write_file(path, "new");
    fs::permissions(path.parent_path(), fs::perms::owner_all);
  }
  CHECK(support::content_of(path) == "new");
}

TEST_CASE("an open descriptor is written where it stands") {
  support::Folder folder;
  const auto path = folder.file("log\n");
  const hp::detail::OpenFile log(std::fopen(path.c_str(), "ab"));
  fs::create_symlink("/dev/fd/" + std::to_string(::fileno(log.get())), folder / "link");
  hp::write_file(folder / "link", "more\n");
  CHECK(support::content_of(path) == "log\nmore\n");
}
#endif

TEST_CASE("two files in one folder can be written at once") {
  support::Folder folder;
  hp::OutputFile first(folder / "first");
  first.write("1");
  hp::write_file(folder / "second", "2");
  first.commit();
  CHECK(support::content_of(folder / "first") + support::content_of(folder / "second") == "12");
}

TEST_CASE("a path that cannot be written is named") {
  CHECK_ERROR("cannot write /no/such/file", hp::write_file("/no/such/file", "x"));
}

}  // namespace write_file_test
