// Default mappers of members, at any depth.
#pragma once

#include "utils/compiler/frontend/clauses.h"

#include <map>

namespace ferry::frontend {

/// OpenMP applies a type's default mapper wherever an object of the type is mapped, also as a part
/// of another. Clang finds only some such parts, and makes the map type of the first use a part of
/// the mapper that it builds for them. So Ferry builds its own.
class Mappers {
public:
  /// Gives \p Listed the mapper that it needs, if it names none itself.
  void complete(const Builder &B, Item &Listed);

  /// Whether \p Listed is a member for which clang has added an item, since it has a mapper.
  static bool isClangsAddition(const Item &Listed);

  /// The mappers of the blocks that enclose the code at hand, outermost first.
  std::vector<clang::OMPDeclareMapperDecl *> InBlocks;

private:
  /// A stretch of an object that has a mapper.
  struct Part {
    uint64_t Offset, Bytes;
    clang::OMPDeclareMapperDecl *Mapper;
    auto operator<=>(const Part &) const = default;
  };

  clang::OMPDeclareMapperDecl *findDeclared(const Builder &B,
                                            const clang::RecordDecl &Record) const;
  /// The declared one, or else one for its parts. Null if no part has a mapper.
  clang::OMPDeclareMapperDecl *defaultFor(const Builder &B, clang::QualType Type);
  clang::OMPDeclareMapperDecl *forPartsOf(const Builder &B, clang::QualType Type);
  void addParts(const Builder &B, const clang::RecordDecl &Record, uint64_t Offset,
                std::vector<Part> &Parts);
  void addBase(const Builder &B, const clang::CXXRecordDecl &Base, uint64_t Offset,
               std::vector<Part> &Parts);
  static clang::OMPDeclareMapperDecl *build(const Builder &B, clang::QualType Type,
                                            const std::vector<Part> &Parts);

  std::map<std::pair<const clang::RecordDecl *, std::vector<Part>>, clang::OMPDeclareMapperDecl *>
      Built;
};

} // namespace ferry::frontend
