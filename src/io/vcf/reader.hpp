#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "src/io/text/line_reader.hpp"
#include "src/io/vcf/columns.hpp"

namespace plait {

/// The header and record lines of a VCF file (plain or compressed) or a BCF file. It needs no index, and judges no
/// field: other callers' files break the rules in fields that their readers never use.
class VcfLines {
 public:
  explicit VcfLines(std::string path);
  ~VcfLines();

  /// The `##` lines.
  [[nodiscard]] const std::vector<std::string>& meta_lines() const { return meta_lines_; }
  [[nodiscard]] const std::vector<std::string>& samples() const { return samples_; }

  /// The next record; nothing at the end. The text is valid until the next call.
  std::optional<std::string_view> next();

  /// The same, split. Throws if the line is no record.
  std::optional<VcfColumns> next_record();
  /// The line of the last `next_record`.
  [[nodiscard]] std::string_view line() const { return line_; }

  /// Whether the lines so far are the file's bytes, with nothing mended.
  [[nodiscard]] bool is_verbatim() const { return text_ && text_->is_verbatim() && !is_mended_; }

  /// Null for BCF.
  [[nodiscard]] LineReader* text() const { return text_.get(); }

  /// The file and the line or record that was read last.
  [[nodiscard]] std::string place() const;

 private:
  struct Binary;
  /// The next line that is not blank, without the quotes and the empty cells that a spreadsheet adds.
  std::optional<std::string_view> next_text();
  /// False at the line of column titles.
  bool take_header_line(std::string_view line);

  std::string path_;
  std::unique_ptr<Binary> binary_;
  std::unique_ptr<LineReader> text_;
  std::vector<std::string> meta_lines_;
  std::vector<std::string> samples_;
  std::string_view line_;
  std::string mended_;
  bool is_mended_ = false;
};

}  // namespace plait
