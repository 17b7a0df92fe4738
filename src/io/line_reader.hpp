#pragma once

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

  /// "path, line N", for the last line read.
  [[nodiscard]] std::string place() const { return path_ + ", line " + std::to_string(line_number_); }

 private:
  struct Handles;
  std::string path_;
  std::unique_ptr<Handles> handles_;
  std::size_t line_number_ = 0;
};

/// The fields between runs of tabs and spaces.
std::vector<std::string_view> split_fields(std::string_view line);

}  // namespace plait
