#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace plait {

/// The lines of a plain, gzipped or bgzipped text file, without a byte-order mark or line endings.
class LineReader {
 public:
  explicit LineReader(std::string path);
  ~LineReader();

  /// Nothing at the end of the file. The text is valid until the next call.
  std::optional<std::string_view> next();

  /// Plain and bgzipped files can be read from an offset that `tell` gave. Lines are no longer counted then.
  [[nodiscard]] bool can_seek() const;
  [[nodiscard]] bool is_bgzf() const;
  [[nodiscard]] std::uint64_t tell() const;
  void seek(std::uint64_t offset);

  /// "path, line N", for the last line read.
  [[nodiscard]] std::string place() const { return sought_ ? path_ : path_ + ", line " + std::to_string(line_number_); }

 private:
  struct Handles;
  std::string path_;
  std::unique_ptr<Handles> handles_;
  std::size_t line_number_ = 0;
  bool sought_ = false;
};

/// The fields between runs of tabs and spaces.
std::vector<std::string_view> split_fields(std::string_view line);

}  // namespace plait
