#pragma once

// The content of any mix of clsweep's CSV files.

#include "analysis/fleet/fleet.hpp"
#include "views/report/study.hpp"

namespace clsweep {

struct Results {
  std::vector<Input> files;
  std::vector<Row> rows;              // Of the sweeps and searches, in the order of their files.
  std::vector<const Study*> studies;  // Those of which a file has rows.
};

// A command that takes only sweeps still says what another study's file is.
enum class Accepted { sweeps, any };

// Prints the files' warnings. It is an InputError if no file has a row, or an unreadable one is not among
// those of a fleet.
Results read_results(std::span<const std::filesystem::path> paths, const Studies& studies, Accepted accepted,
                     const Import& import = {}, Unreadable unreadable = Unreadable::refuse);

// What the options of import_options() say.
Import import_of(const Arguments& arguments, const Studies& studies);

// For `fleet`, to which a file with no rows is a finding, and which has to name every device.
Results read_fleet(std::span<const std::filesystem::path> paths, const Studies& studies,
                   const Import& import);

// For a page that is sent to others: each file goes by as little of its path as tells it apart.
void hide_folders(Results& results);

// For a page that anyone may read: files, hosts and like devices go by numbers, and no command line is left.
void hide_identity(Results& results);

// A failure's note without its details, in which a compiler may name files and quote source.
std::string public_note(std::string_view note);

// The warnings that reading the files gave.
std::vector<std::string> reading_warnings(const std::vector<const Input*>& files);

// The error of each file that was left out.
std::vector<std::string> unreadable_in(const Results& results);

Completion completion_of(const Results& results);

// What every output must say of runs that did not finish; empty if all did.
std::vector<std::string> unfinished_warnings(const std::vector<const Input*>& files);
std::vector<std::string> unfinished_warnings(const Results& results);

// For commands whose result would not show them: warns of doubtful, wrong and failed rows, and returns the
// warning of the last two.
std::string warn_of_bad_rows(std::span<const Row> rows);

// Some model has three devices or more: with fewer, a median cannot say which one is odd.
bool is_fleet(const Results& results);

Fleet fleet_of(const Results& results, Share tolerance);

}  // namespace clsweep
