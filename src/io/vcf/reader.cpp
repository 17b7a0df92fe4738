#include "src/io/vcf/reader.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <filesystem>

#include "plait/error.hpp"
#include "src/io/files/path_checks.hpp"
#include "src/io/files/remote_file.hpp"
#include "src/io/text/fields.hpp"
#include "src/io/text/table_cells.hpp"

namespace plait::vcf {
namespace {

/// Whether the line has every column, and its last sample every field. A complete file may lack the final newline.
bool is_whole_record(std::string_view line, std::size_t samples) {
  constexpr int kFormatColumn = 8;
  const std::size_t columns = 1 + std::ranges::count(line, '\t');
  if (line.starts_with('#') || samples == 0) return line.starts_with('#') || columns >= kFormatColumn;
  return columns > kFormatColumn + samples && !line.ends_with(':') &&
         std::ranges::count(line.substr(line.rfind('\t')), ':') >=
             std::ranges::count(text::nth_field(line, '\t', kFormatColumn), ':');
}

}  // namespace

struct VcfReader::Binary {
  hts::File file;
  hts::VcfHeader header;
  hts::VcfRecord record{bcf_init()};
  hts::Text text;
  std::size_t records = 0;
};

VcfReader::VcfReader(std::string path) : path_(std::move(path)) {
  // A pipe can be opened only once, so it is assumed to be VCF rather than BCF.
  std::error_code ignored;
  hts::File file(files::is_url(path_) || std::filesystem::is_regular_file(path_, ignored) ? files::open_to_read(path_)
                                                                                          : nullptr);
  files::require_connection();
  if (!file || hts_get_format(file.get())->format != bcf) {
    text_ = std::make_unique<text::LineReader>(path_);
    while (take_header_line(next_text().value_or("end of file"))) {
    }
    return;
  }
  binary_ = std::make_unique<Binary>(std::move(file));
  binary_->header.reset(bcf_hdr_read(binary_->file.get()));
  if (!binary_->header || !binary_->record || hts_check_EOF(binary_->file.get()) == 0 ||
      bcf_hdr_format(binary_->header.get(), 0, binary_->text.get()) != 0) {
    files::require_connection();
    throw Error(Fault::kInput, path_, "the file is damaged or cut short", "Copy or write it again");
  }
  for (std::string_view lines = binary_->text.view(); !lines.empty();) take_header_line(text::take_field(lines, '\n'));
}

VcfReader::~VcfReader() = default;

bool VcfReader::take_header_line(std::string_view line) {
  constexpr int kFixedColumns = 9;
  if (line.starts_with("#CHROM\tPOS\t")) {
    for (int column = 0; !line.empty(); ++column) {
      const std::string_view title = text::take_field(line, '\t');
      if (column >= kFixedColumns && !title.empty()) samples_.emplace_back(title);
    }
    return false;
  }
  if (line.starts_with("##")) {
    meta_lines_.emplace_back(line);
  } else if (line.starts_with("#CHROM") || (!line.starts_with('#') && !text::split_fields(line).empty())) {
    throw Error(Fault::kInput, place(), "this is not VCF: no #CHROM line with tabs stands before the records",
                "Give a VCF or BCF file with its header");
  }
  return true;
}

std::optional<std::string_view> VcfReader::next_text() {
  while (const std::optional<std::string_view> line = text_->next()) {
    const bool has_quotes = line->starts_with('"') ||
                            (line->find('"') != std::string_view::npos && line->find("\t\"") != std::string_view::npos);
    const std::string_view bare = text::trimmed(*line);
    if (!has_quotes && !bare.empty() && bare.size() == line->size()) return line;
    is_repaired_ = true;
    repaired_ = has_quotes ? text::trimmed(fmt::format("{}", fmt::join(text::split_cells(bare, '\t'), "\t"))) : bare;
    if (!repaired_.empty()) return repaired_;
  }
  return {};
}

std::optional<std::string_view> VcfReader::next_line() {
  if (text_) {
    const std::optional<std::string_view> line = next_text();
    if (line && !text_->line_has_end() && !is_whole_record(*line, samples_.size()))
      throw Error(Fault::kInput, place(), "the file is cut short within this line", "Copy or write it again");
    return line;
  }
  Binary& b = *binary_;
  ++b.records;
  const int status = bcf_read(b.file.get(), b.header.get(), b.record.get());
  if (status < 0) files::require_connection();
  if (status == -1 && b.record->errcode == 0) return {};
  if (status < 0 || vcf_format(b.header.get(), b.record.get(), b.text.assign("")) != 0)
    throw Error(Fault::kInput, place(), "the file is damaged or cut short", "Copy or write it again");
  return b.text.view().substr(0, b.text.view().size() - 1);
}

std::optional<RecordView> VcfReader::next(bool skip_comments) {
  std::optional<std::string_view> line = next_line();
  while (skip_comments && line && line->starts_with('#')) line = next_line();
  if (!line) return {};
  const RecordView record(*line);
  if (record.contig.empty() || record.ref.empty() || record.alts.empty()) {
    throw Error(Fault::kInput, place(), "this is no record with CHROM, POS, ID, REF and ALT between tabs",
                "Check that the file is whole, and that tabs separate its columns");
  }
  if (record.range.empty())
    throw Error(Fault::kInput, place(), fmt::format("POS '{}' is not a position", record.pos), "Correct it");
  return record;
}

std::string VcfReader::place() const {
  return text_ ? text_->place() : path_ + ", record " + std::to_string(binary_->records);
}

}  // namespace plait::vcf
