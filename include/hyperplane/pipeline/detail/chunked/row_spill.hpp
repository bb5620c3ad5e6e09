// Encoded rows on disk, in small pages that can be read in any order. Even the index of the pages is on disk, so
// memory does not grow with their number.
#pragma once

#include <cerrno>
#include <filesystem>
#include <numbers>
#include <numeric>
#include <string>

#include <hyperplane/core/detail/archive.hpp>
#include <hyperplane/data/detail/file_system.hpp>
#include <hyperplane/pipeline/detail/chunked/row_block.hpp>

namespace hyperplane::detail {

/// It vanishes however the program ends.
class ScratchFile {
 public:
  explicit ScratchFile(std::filesystem::path folder) : folder_(std::move(folder)) {
    std::filesystem::path path;
    file_ = open_numbered(folder_ / ".hyperplane-scratch-", Access::scratch, path);
    check(file_ != nullptr);
    std::setvbuf(file_.get(), nullptr, _IONBF, 0);
  }

  Index size() const { return size_; }

  void append(const void* bytes, Index count) {
    check(seek(file_.get(), size_) && std::fwrite(bytes, to_size(count), 1, file_.get()) == 1);
    size_ += count;
  }

  void read(Index offset, void* bytes, Index count) const {
    check(seek(file_.get(), offset) && std::fread(bytes, to_size(count), 1, file_.get()) == 1);
  }

 private:
  void check(bool succeeded) const {
    if (!succeeded) {
      fail("cannot keep a scratch copy of the rows in ", folder_.string(), ": ",
           std::generic_category().message(errno));
    }
  }

  std::filesystem::path folder_;
  OpenFile file_;
  Index size_ = 0;
};

class RowSpill {
 public:
  RowSpill(const std::filesystem::path& folder, RowBlock empty_block)
      : pages_(folder), bounds_(folder), page_(std::move(empty_block)) {
    note_bound();
  }

  void add(const FeatureMatrix& x, Index row, int label, double weight = 1) {
    page_.add(x, row, label, weight);
    if (page_.bytes() >= page_bytes) end_page();
  }

  /// Must follow the last `add`.
  void end_page() {
    if (page_.rows() == 0) return;
    ArchiveWriter archive(heading);
    archive(page_);
    const std::string bytes = std::move(archive).finish();
    fingerprint_ = mix(fingerprint_, checksum(std::string_view(bytes).substr(bytes.size() - 8)));
    pages_.append(bytes.data(), std::ssize(bytes));
    note_bound();
    page_.clear();
  }

  /// Tells these rows from others.
  std::uint64_t fingerprint() const { return fingerprint_; }

  Index batches() const { return std::min(page_count(), ceil_div(pages_.size(), batch_bytes)); }

  /// The batches of one `round` hold each row once. A batch takes pages from all over the file, at even distances, so
  /// it has the classes in their true shares even if the file is sorted by them.
  void read(Index batch, std::uint64_t round, RowBlock& rows) {
    const Index step = batches();
    const Index first = (batch * stride(step) + Random(round).below(step)) % step;
    rows.clear();
    std::string bytes;
    for (Index page = first; page < page_count(); page += step) {
      Index bounds[2];
      bounds_.read(page * Index{sizeof(Index)}, bounds, sizeof bounds);
      bytes.resize(to_size(bounds[1] - bounds[0]));
      pages_.read(bounds[0], bytes.data(), std::ssize(bytes));
      ArchiveReader(heading, bytes)(page_);
      rows.append(page_);
    }
  }

 private:
  static constexpr std::string_view heading = "page";
  static constexpr std::size_t page_bytes = 16 << 10;
  static constexpr Index batch_bytes = 4 << 20;

  /// Steps of about the golden section visit all of `count` places, and neighbours far apart in time.
  static Index stride(Index count) {
    auto step = static_cast<Index>(to_double(count) / std::numbers::phi);
    while (std::gcd(step, count) != 1) ++step;
    return step;
  }

  Index page_count() const { return bounds_.size() / Index{sizeof(Index)} - 1; }

  void note_bound() {
    const Index bound = pages_.size();
    bounds_.append(&bound, sizeof bound);
  }

  ScratchFile pages_;
  ScratchFile bounds_;
  RowBlock page_;
  std::uint64_t fingerprint_ = 0;
};

}  // namespace hyperplane::detail
