#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "src/io/text/line_reader.hpp"
#include "src/io/vcf/record_view.hpp"

namespace plait::vcf {

/// Reads VCF, gVCF (plain or compressed) and BCF for every command. It needs no index.
class VcfReader {
 public:
  explicit VcfReader(std::string path);
  ~VcfReader();

  /// The `##` lines.
  [[nodiscard]] const std::vector<std::string>& meta_lines() const { return meta_lines_; }
  [[nodiscard]] const std::vector<std::string>& samples() const { return samples_; }

  /// Returns nothing at the end of the file. The view is valid until the next call. Throws for a line that is not a
  /// record, which includes a comment unless `skip_comments` is set.
  std::optional<RecordView> next(bool skip_comments = false);

  /// Whether the lines read so far reproduce the file's bytes, so that nothing was repaired.
  [[nodiscard]] bool is_verbatim() const { return text_ && text_->is_verbatim() && !is_repaired_; }

  /// Null for BCF.
  [[nodiscard]] text::LineReader* text() const { return text_.get(); }

  /// The file and the line or record that was read last.
  [[nodiscard]] std::string place() const;

 private:
  struct Binary;
  /// The next line that is not blank, without the quotes and the empty cells that a spreadsheet adds.
  std::optional<std::string_view> next_text();
  std::optional<std::string_view> next_line();
  /// Returns false at the #CHROM line.
  bool take_header_line(std::string_view line);

  std::string path_;
  std::unique_ptr<Binary> binary_;
  std::unique_ptr<text::LineReader> text_;
  std::vector<std::string> meta_lines_;
  std::vector<std::string> samples_;
  std::string repaired_;
  bool is_repaired_ = false;
};

}  // namespace plait::vcf
