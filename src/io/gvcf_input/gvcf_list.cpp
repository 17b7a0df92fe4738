#include "src/io/gvcf_input/gvcf_list.hpp"

#include <spdlog/spdlog.h>

#include <filesystem>

#include "src/io/files/path_checks.hpp"
#include "src/io/files/remote_file.hpp"
#include "src/io/text/fields.hpp"
#include "src/io/text/line_reader.hpp"
#include "src/io/text/path_list.hpp"
#include "src/io/text/table_cells.hpp"

namespace plait::gvcf_input {
namespace {

constexpr const char* kListRemedy =
    "Write one path a line, or a sample's name and its path, whole or from the working folder";

bool has_variant_name(std::string_view path) {
  const std::string name = text::name_without_added_endings(path);
  return name.ends_with(".VCF") || name.ends_with(".GVCF") || name.ends_with(".BCF");
}

bool is_list(const std::string& path) {
  if (text::is_path_list(path)) return true;
  if (has_variant_name(path) || files::is_pipe(path)) return false;
  const hts::File file = files::open_to_read(path);
  return !file || hts_get_format(file.get())->category != variant_data;
}

bool is_file(const std::string& cell) {
  std::error_code ignored;
  return files::is_url(cell) || std::filesystem::is_regular_file(cell, ignored);
}

ListedGvcf gvcf_of_row(std::span<const std::string> cells, bool has_name, const std::string& place) {
  const std::string& path = cells[has_name ? 1 : 0];
  if (!is_file(path)) throw Error(Fault::kInput, place, "there is no file '" + path + "'", kListRemedy);
  if (has_name && is_file(cells[0]) && has_variant_name(cells[0]))
    throw Error(Fault::kInput, place, "this line names two files", kListRemedy);
  if (!has_name && cells.size() > 1)
    throw Error(Fault::kInput, place, "the path is followed by '" + cells[1] + "'", kListRemedy);
  const bool has_index = cells.size() > 2 && (cells[2].ends_with(".tbi") || cells[2].ends_with(".csi"));
  return {path, has_name ? cells[0] : "", has_index ? cells[2] : ""};
}

void read_list(const std::string& list, std::vector<ListedGvcf>& gvcfs) {
  const std::size_t first = gvcfs.size();
  std::vector<std::string> titles;
  text::LineReader lines(list);
  while (const std::optional<std::string_view> line = lines.next()) {
    // A path may have spaces and commas of its own.
    std::vector<std::string> cells = {text::listed_path(*line)};
    if (!is_file(cells[0])) cells = text::split_row(*line);
    if (cells.empty() || cells[0].starts_with('#')) continue;
    const bool has_name = cells.size() > 1 && (is_file(cells[1]) || has_variant_name(cells[1]));
    const std::string& path = cells[has_name ? 1 : 0];
    // Titles may stand above the rows.
    if (gvcfs.size() == first && !is_file(path) && !has_variant_name(path) && std::ranges::none_of(cells, is_file)) {
      titles.push_back(fmt::format("{} names no file, and is taken for a title: '{}'", lines.place(),
                                   text::shortened(cells[0], 40)));
      continue;
    }
    gvcfs.push_back(gvcf_of_row(cells, has_name, lines.place()));
  }
  if (gvcfs.size() == first)
    throw Error(Fault::kInput, list, "this is neither a gVCF with its header nor a list that names one", kListRemedy);
  for (const std::string& title : titles) spdlog::warn(title);
}

}  // namespace

std::vector<ListedGvcf> list_gvcfs(std::span<const std::string> arguments) {
  files::require_usable(arguments, {});
  std::vector<ListedGvcf> gvcfs;
  for (const std::string& argument : arguments) {
    if (is_list(argument)) {
      read_list(argument, gvcfs);
    } else {
      gvcfs.push_back({argument, "", ""});
    }
  }
  return gvcfs;
}

}  // namespace plait::gvcf_input
