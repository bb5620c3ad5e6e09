// Exact snapshots of a running fit as bytes. One `transfer(archive)` member lists a type's fields for both directions.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

#include <hyperplane/core/random.hpp>

namespace hyperplane::detail {

inline std::uint64_t checksum(std::string_view bytes) {
  std::uint64_t sum = bytes.size();
  for (; !bytes.empty(); bytes.remove_prefix(std::min(bytes.size(), sizeof sum))) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes.data(), std::min(bytes.size(), sizeof word));
    sum = mix(sum, word);
  }
  return sum;
}

/// Numbers keep the machine's byte order; the checksum does not match in the other one.
template <bool Reading>
class Archive {
 public:
  /// `heading` names the kind of snapshot and its version.
  explicit Archive(std::string_view heading) requires(!Reading) : written_(heading) {}

  Archive(std::string_view heading, std::string_view bytes) requires Reading : unread_(bytes) {
    std::uint64_t sum = 0;
    if (!bytes.starts_with(heading)) fail("this is not a ", heading, ", or it is one of another version");
    require(bytes.size() >= heading.size() + sizeof sum);
    unread_.remove_suffix(sizeof sum);
    std::memcpy(&sum, unread_.data() + unread_.size(), sizeof sum);
    require(sum == checksum(unread_));
    unread_.remove_prefix(heading.size());
  }

  template <class... Fields>
  void operator()(Fields&... fields) {
    (transfer(fields), ...);
  }

  /// For a vector whose items have no `transfer` of their own.
  template <class Items, class Transfer>
  void each(Items& items, const Transfer& transfer_item) {
    transfer_size(items);
    for (auto& item : items) transfer_item(item);
  }

  static void require(bool sound) {
    if (!sound) fail("the saved state is damaged or cut short; use an earlier copy, or start again");
  }

  std::string finish() && {
    std::uint64_t sum = checksum(written_);
    transfer(sum);
    return std::move(written_);
  }

 private:
  template <class T>
  void transfer(T& field) {
    if constexpr (requires { field.transfer(*this); }) {
      field.transfer(*this);
    } else if constexpr (std::is_same_v<T, bool>) {
      std::uint8_t byte = field;
      transfer(byte);
      if constexpr (Reading) field = byte != 0;
    } else if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
      transfer_bytes(&field, sizeof field);
    } else if constexpr (std::is_arithmetic_v<typename T::value_type>) {
      transfer_size(field);
      transfer_bytes(field.data(), static_cast<std::size_t>(field.size()) * sizeof(*field.data()));
    } else {
      each(field, [&](auto& item) { transfer(item); });
    }
  }

  template <class T>
  void transfer(std::optional<T>& field) {
    bool given = field.has_value();
    transfer(given);
    if (Reading && given) field.emplace();
    if (given) transfer(*field);
  }

  template <class Items>
  void transfer_size(Items& items) {
    auto size = items.size();
    transfer(size);
    if constexpr (Reading) {
      require(static_cast<std::size_t>(size) <= unread_.size());
      items.resize(size);
    }
  }

  void transfer_bytes(void* field, std::size_t size) {
    if constexpr (Reading) {
      require(size <= unread_.size());
      unread_.remove_prefix(unread_.copy(static_cast<char*>(field), size));
    } else {
      written_.append(static_cast<const char*>(field), size);
    }
  }

  std::string written_;
  std::string_view unread_;
};

using ArchiveWriter = Archive<false>;
using ArchiveReader = Archive<true>;

}  // namespace hyperplane::detail
