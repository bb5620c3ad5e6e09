// How far a streamed training has come, kept in a file.
#pragma once

#include <chrono>
#include <filesystem>
#include <fstream>
#include <functional>
#include <vector>

#include <hyperplane/core/detail/archive.hpp>
#include <hyperplane/data/write_file.hpp>

namespace hyperplane::detail {

/// One fit: the one for the score, or the final one.
struct Stage {
  /// Of the rows and the settings.
  std::uint64_t fingerprint = 0;
  std::string learner{};
  Index epoch = 0;
  Index batch = 0;
  /// The objective after each doubling of the epochs.
  std::vector<double> history{};
  bool done = false;

  template <class Archive>
  void transfer(Archive& archive) {
    archive(fingerprint, learner, epoch, batch, history, done);
  }
};

class Checkpoint {
 public:
  using Write = std::function<void(const std::filesystem::path&, std::string_view)>;

  /// With an empty path, nothing is kept.
  Checkpoint(std::filesystem::path path, Write write) : path_(std::move(path)), write_(std::move(write)) {
    if (std::error_code absent; path_.empty() || !exists(path_, absent)) return;
    std::ifstream file(path_, std::ios::binary);
    std::string bytes(heading.size(), 0);
    if (file.read(bytes.data(), std::ssize(bytes)) && bytes == heading) {
      bytes.append(std::istreambuf_iterator<char>(file), {});
    }
    try {
      ArchiveReader(heading, bytes)(stages_);
    } catch (const Error& error) {
      fail(path_.string(), ": ", error.what());
    }
  }

  bool is_resumed() const { return resumed_; }

  /// The next fit's stage: as it was saved, or else `fresh`.
  Stage& begin(Stage fresh) {
    if (begun_++ == stages_.size()) return stages_.emplace_back(std::move(fresh));
    if (stages_[begun_ - 1].fingerprint != fresh.fingerprint) {
      fail(path_.string(), " is the checkpoint of other data or other options; delete it to start again");
    }
    resumed_ = true;
    return stages_[begun_ - 1];
  }

  /// Saving takes at most a twentieth of the time.
  bool is_due() const { return !path_.empty() && Clock::now() >= due_; }

  /// `update` brings the stage up to date.
  void save(const std::function<void()>& update) {
    const auto start = Clock::now();
    update();
    if (path_.empty()) return;
    ArchiveWriter archive(heading);
    archive(stages_);
    write_(path_, std::move(archive).finish());
    due_ = Clock::now() + std::max<Clock::duration>(std::chrono::seconds(1), 20 * (Clock::now() - start));
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::string_view heading = "hyperplane checkpoint (format 1)";

  std::filesystem::path path_;
  Write write_;
  std::vector<Stage> stages_;
  std::size_t begun_ = 0;
  bool resumed_ = false;
  Clock::time_point due_;
};

}  // namespace hyperplane::detail
