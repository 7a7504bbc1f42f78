#pragma once
// The sentences and tables on a program, which the terminal and the page share.

#include <string>
#include <vector>

#include "render/table.hpp"
#include "studies/program/savings.hpp"

namespace clsweep::capture {

// "start-up", "device copy"
std::string activity_words(Activity activity);

// "solver ran for 2.15 s."
std::string run_sentence(const ProgramTime& time);
// Why the account may mislead.
std::vector<std::string> account_cautions(const ProgramTime& time);
Table account_table(const ProgramTime& time);

struct AdviceWords {
  std::string title;   // "Keep the data on the device"
  std::string saving;  // "saves 1.7 s, 79% of the wall time"
  std::string evidence;
  std::string change;
  std::string call_site;  // Empty if it is not known.
};
// All but the saving, which `advice_words` adds.
AdviceWords waste_words(const WasteRow& waste);
AdviceWords advice_words(const Profile& profile, const Ranking& ranking, const Saving& saving);

inline constexpr const char* if_folded_heading = "Left out of that, since it changes the results:";

// What all of the advice gains, or that there is none.
std::string outcome_text(const Profile& profile, const Ranking& ranking);

// How to run the program with the advised launches and compare. No commands if it has no such advice.
struct Proving {
  std::string purpose;
  std::vector<std::string> commands;
};
Proving proving_words(const Profile& profile, const Ranking& ranking, const std::string& folder);

// Each device's heaviest, and any other on which there is something to say.
std::vector<ListedKernel> shown_kernels(std::span<const KernelRow> rows);
// "H100: 63 calls of kernels took 74 ms"
std::string kernels_overview(std::span<const KernelRow> rows, std::size_t kernels_shown);
std::string launches_text(const ListedKernel& kernel);
// A line for each kernel, and under one with several launches a line for each of the heaviest.
Table kernels_table(std::span<const KernelRow> rows);
// What its columns mean. Empty if they explain themselves.
std::string kernels_caption(std::span<const KernelRow> rows);

// All that is known of a row and that the ranking does not list.
std::string kernel_details(const KernelRow& row, const Ranking& ranking);

// The same in brief, beside the table. Kernels of which the same is said share a line.
std::string remarks_text(std::span<const ListedKernel> kernels, const Ranking& ranking);

}  // namespace clsweep::capture
