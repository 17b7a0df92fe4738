#include "src/options/pedigree_file.hpp"

#include <spdlog/spdlog.h>

#include <boost/pending/disjoint_sets.hpp>
#include <map>

#include "plait/error.hpp"
#include "src/io/text/fields.hpp"
#include "src/io/text/line_reader.hpp"
#include "src/io/text/table_cells.hpp"

namespace plait::options {
namespace {

using cohort::Sex;
using People = std::map<std::string, PedigreeRow>;

constexpr const char* kColumns =
    "Write family, individual, father, mother and sex in each row, with 0 for what is unknown";

bool is_one_of(std::string_view cell, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, text::upper_case(cell)) > 0;
}

bool is_unknown(std::string_view cell) {
  return is_one_of(cell, {"", "0", "0.0", ".", "-", "-9", "NA", "N/A", "NONE", "UNKNOWN"});
}

std::optional<Sex> sex_in(std::string_view cell) {
  if (is_one_of(cell, {"1", "1.0", "M", "MALE"})) return Sex::kMale;
  if (is_one_of(cell, {"2", "2.0", "F", "FEMALE"})) return Sex::kFemale;
  if (is_unknown(cell) || is_one_of(cell, {"U", "OTHER"}) || text::whole_number(cell)) return Sex::kUnknown;
  return {};
}

/// Whether a row is the columns' titles. Throws if they are in another order than PED's.
bool is_header(std::span<const std::string> cells, const std::string& place) {
  const auto is_title = [&](std::size_t column, std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(
        starts, [&](std::string_view start) { return text::upper_case(cells[column]).starts_with(start); });
  };
  // A bit for each column that has the title.
  std::array<u64, 3> columns{};
  for (int column = 0; column < std::min(size_of(cells), 64); ++column) {
    columns[0] |= is_title(column, {"FATHER", "PAT", "DAD", "SIRE", "PID"}) ? bit(column) : 0;
    columns[1] |= is_title(column, {"MOTHER", "MAT", "MOM", "MUM", "DAM", "MID"}) ? bit(column) : 0;
    columns[2] |= is_title(column, {"SEX", "GENDER"}) ? bit(column) : 0;
  }
  if (std::ranges::count(columns, 0) > 0) return false;
  if (has_bit(columns[0], 2) && has_bit(columns[1], 3) && has_bit(columns[2], 4)) return true;
  throw Error(Fault::kInput, place, "father, mother and sex are not columns 3, 4 and 5", kColumns);
}

std::vector<std::string> cells_of(std::string_view line) {
  std::vector<std::string> cells = text::split_row(line);
  // Columns may be lined up with several tabs, or with tabs and spaces.
  const std::vector<std::string_view> words = text::split_fields(line);
  if (words.size() >= 5 && sex_in(words[4]) && (cells.size() < 5 || cells[1].empty() || !sex_in(cells[4])))
    cells.assign(words.begin(), words.end());
  return cells;
}

People read_rows(const std::string& path, const std::map<std::string, int>& samples) {
  People people;
  const auto is_name_or_unknown = [&](const std::string& cell) { return samples.contains(cell) || is_unknown(cell); };
  text::LineReader lines(path);
  while (const std::optional<std::string_view> line = lines.next()) {
    const std::vector<std::string> cells = cells_of(*line);
    if (cells.empty() || cells[0].starts_with('#') || is_header(cells, lines.place())) continue;
    const std::optional<Sex> sex = cells.size() < 5 ? Sex::kUnknown : sex_in(cells[4]);
    // A title may stand above the rows.
    if (people.empty() && (cells.size() < 5 || !sex) && std::ranges::none_of(cells, is_name_or_unknown)) continue;
    if (cells.size() < 4 || is_unknown(cells[1]))
      throw Error(Fault::kInput, lines.place(), "this row has too few columns", kColumns);
    if (!sex)
      throw Error(Fault::kInput, lines.place(), "column 5 is no sex: '" + cells[4] + "'",
                  "Write 1 for male, 2 for female or 0");
    const PedigreeRow row{cells[1], is_unknown(cells[2]) ? "" : cells[2], is_unknown(cells[3]) ? "" : cells[3], *sex};
    const PedigreeRow& known = people.emplace(row.name, row).first->second;
    if (std::tie(known.father, known.mother, known.sex) != std::tie(row.father, row.mother, row.sex)) {
      throw Error(Fault::kInput, lines.place(), row.name + " has an earlier row with other parents or another sex",
                  "Give each individual one row, and a name that no other family uses");
    }
  }
  return people;
}

void add_parents(const std::string& path, People& people) {
  for (const auto& [name, child] : People(people)) {
    for (const auto& [parent, sex] : {std::pair(child.father, Sex::kMale), {child.mother, Sex::kFemale}}) {
      if (parent.empty()) continue;
      PedigreeRow& row = people.emplace(parent, PedigreeRow{parent, "", ""}).first->second;
      if (row.sex != Sex::kUnknown && row.sex != sex) {
        throw Error(Fault::kInput, path,
                    fmt::format("{} is the {} of {}, but is {}", parent, sex == Sex::kMale ? "father" : "mother", name,
                                sex == Sex::kMale ? "female or a mother" : "male or a father"),
                    "Correct the sex, or the order of the columns: father, then mother");
      }
      row.sex = sex;
    }
  }
}

/// A founder's generation is 0, and a child's is after both its parents'.
std::map<std::string, int> generations_of(const std::string& path, const People& people) {
  std::map<std::string, int> generations = {{"", -1}};
  for (std::size_t known = 0; std::exchange(known, generations.size()) < generations.size();) {
    for (const auto& [name, row] : people) {
      if (generations.contains(row.father) && generations.contains(row.mother))
        generations.emplace(name, 1 + std::max(generations[row.father], generations[row.mother]));
    }
  }
  for (const auto& [name, row] : people) {
    if (!generations.contains(name))
      throw Error(Fault::kInput, path, name + " descends from someone who is their own ancestor",
                  "Correct the parents");
  }
  return generations;
}

/// `rows` are one family's, with parents before their children. An unknown parent becomes a founder.
cohort::Family family_of(std::span<const PedigreeRow* const> rows, const std::map<std::string, int>& samples) {
  cohort::Family family;
  std::map<std::string, int> members;
  std::map<std::pair<int, int>, std::size_t> couples;
  const auto add = [&](int sample, Sex sex) {
    family.members.push_back({sample, sex});
    return size_of(family.members) - 1;
  };
  for (const PedigreeRow* row : rows) {
    const int child = members[row->name] = add(samples.contains(row->name) ? samples.at(row->name) : -1, row->sex);
    if (row->father.empty() && row->mother.empty()) continue;
    const int father = row->father.empty() ? add(-1, Sex::kMale) : members.at(row->father);
    const int mother = row->mother.empty() ? add(-1, Sex::kFemale) : members.at(row->mother);
    const auto [couple, is_new] = couples.emplace(std::pair(father, mother), family.couples.size());
    if (is_new) family.couples.push_back({father, mother, {}});
    family.couples[couple->second].children.push_back(child);
  }
  return family;
}

std::vector<cohort::Family> families_of(const std::string& path, const People& people,
                                        const std::map<std::string, int>& samples) {
  const std::map<std::string, int> generations = generations_of(path, people);
  std::vector<const PedigreeRow*> rows;
  for (const auto& [name, row] : people) rows.push_back(&row);
  std::ranges::stable_sort(rows, {}, [&](const PedigreeRow* row) { return generations.at(row->name); });
  std::map<std::string, int> numbers;
  boost::disjoint_sets_with_storage<> kin(rows.size());
  for (const PedigreeRow* row : rows) {
    const int number = numbers[row->name] = size_of(numbers);
    for (const std::string& parent : {row->father, row->mother}) {
      if (!parent.empty()) kin.union_set(number, numbers.at(parent));
    }
  }
  std::map<int, std::vector<const PedigreeRow*>> groups;
  for (const PedigreeRow* row : rows) groups[kin.find_set(numbers.at(row->name))].push_back(row);
  std::vector<cohort::Family> families;
  for (const auto& [number, group] : groups) {
    if (std::ranges::count_if(group, [&](const PedigreeRow* row) { return samples.contains(row->name); }) > 1)
      families.push_back(family_of(group, samples));
  }
  return families;
}

}  // namespace

Pedigree read_pedigree(const std::string& path, std::span<const std::string> samples) {
  Pedigree pedigree{{}, {}, std::vector(samples.size(), Sex::kUnknown)};
  if (path.empty()) return pedigree;
  std::map<std::string, int> indices;
  for (int sample = 0; sample < size_of(samples); ++sample) indices[samples[sample]] = sample;
  People people = read_rows(path, indices);
  add_parents(path, people);
  std::vector<std::string_view> unlisted;
  for (int sample = 0; sample < size_of(samples); ++sample) {
    if (const auto row = people.find(samples[sample]); row != people.end()) {
      pedigree.sexes[sample] = row->second.sex;
    } else {
      unlisted.emplace_back(samples[sample]);
    }
  }
  if (unlisted.size() == samples.size())
    throw Error(Fault::kInput, path, "its column 2 names none of the samples, such as " + samples.front(), kColumns);
  if (!unlisted.empty())
    spdlog::warn("{}: {} of the samples, such as {}, are not in it and count as unrelated", path, unlisted.size(),
                 unlisted[0]);
  const auto is_absent = [&](const auto& entry) { return !indices.contains(entry.first); };
  if (const auto absent = std::ranges::find_if(people, is_absent); absent != people.end()) {
    spdlog::info("{}: {} of its individuals, such as {}, are not among the samples and only link their relatives", path,
                 std::ranges::count_if(people, is_absent), absent->first);
  }
  pedigree.families = families_of(path, people, indices);
  for (auto& [name, row] : people) pedigree.people.push_back(std::move(row));
  return pedigree;
}

}  // namespace plait::options
