#include "utils/compiler/driver/options.h"

#include "utils/compiler/driver/usage_error.h"

#include <llvm/Option/Arg.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/CommandLine.h>

using namespace clang::options;

namespace ferry::wrapper {

std::vector<std::string> expandResponseFiles(std::span<char *const> Words) {
  llvm::BumpPtrAllocator Memory;
  llvm::SmallVector<const char *> Expanded(Words.begin(), Words.end());
  if (llvm::Error Problem = llvm::cl::ExpansionContext(Memory, llvm::cl::TokenizeGNUCommandLine)
                                .expandResponseFiles(Expanded))
    throw UsageError(toString(std::move(Problem)));
  return {Expanded.begin(), Expanded.end()};
}

std::vector<Option> parseOptions(const std::vector<std::string> &Words) {
  const llvm::opt::OptTable &Table = clang::getDriverOptTable();
  std::vector<const char *> Pointers;
  Pointers.reserve(Words.size());
  for (const std::string &Word : Words)
    Pointers.push_back(Word.c_str());
  const llvm::opt::InputArgList List(Pointers.data(), Pointers.data() + Pointers.size());
  std::vector<Option> Parsed;
  for (unsigned Next = 0; Next < Words.size();) {
    const unsigned First = Next;
    if (Words[First].empty()) {
      ++Next;
      continue;
    }
    // It is null if a value is missing, which clang reports.
    const auto Found =
        Table.ParseOneArg(List, Next, llvm::opt::Visibility(ClangOption | FlangOption));
    Next = std::min<size_t>(Next, Words.size());
    Option &Each = Parsed.emplace_back(Found ? Found->getOption() : Table.getOption(OPT_UNKNOWN));
    if (Found)
      Each.Values.assign(Found->getValues().begin(), Found->getValues().end());
    Each.Words.assign(Words.begin() + First, Words.begin() + Next);
  }
  return Parsed;
}

bool isHostOnly(const Option &Given) {
  const bool Hardens =
      Given.is(OPT_fcf_protection_EQ, OPT_fstack_protector, OPT_fstack_protector_strong,
               OPT_fstack_protector_all, OPT_fzero_call_used_regs_EQ, OPT_fsplit_stack,
               OPT_mbranch_protection_EQ, OPT_msign_return_address_EQ);
  const bool Instruments = Given.is(
      OPT_coverage, OPT_fprofile_arcs, OPT_ftest_coverage, OPT_fcoverage_mapping,
      OPT_fmcdc_coverage, OPT_fprofile_generate, OPT_fprofile_generate_EQ,
      OPT_fprofile_instr_generate, OPT_fprofile_instr_generate_EQ, OPT_fcs_profile_generate,
      OPT_fcs_profile_generate_EQ, OPT_fprofile_use_EQ, OPT_fprofile_instr_use,
      OPT_fprofile_instr_use_EQ, OPT_fprofile_sample_use_EQ, OPT_fmemory_profile,
      OPT_fmemory_profile_EQ, OPT_fsan_cov_Group, OPT_finstrument_functions,
      OPT_finstrument_functions_after_inlining, OPT_finstrument_function_entry_bare,
      OPT_fxray_instrument, OPT_fpatchable_function_entry_EQ, OPT_pg, OPT_fstack_usage);
  const bool LaysOut =
      Given.is(OPT_gsplit_dwarf, OPT_gsplit_dwarf_EQ, OPT_gz_EQ, OPT_fdebug_types_section,
               OPT_fsplit_machine_functions, OPT_fbasic_block_sections_EQ, OPT_ffat_lto_objects,
               OPT_fveclib, OPT_moutline_atomics, OPT_mno_outline_atomics);
  return Hardens || Instruments || LaysOut;
}

} // namespace ferry::wrapper
