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
