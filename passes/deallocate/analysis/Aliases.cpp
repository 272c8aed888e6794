#include "passes/deallocate/analysis/Aliases.h"

using namespace mlir;

namespace pipeline_run::deallocate {

static unsigned getPageNumber(const Root *root) {
  constexpr unsigned rootsPerPage = 64;
  return root->index / rootsPerPage;
}

ArrayRef<Root *> Aliases::of(const Root *root) const {
  auto page = pages.find(getPageNumber(root));
  if (page == pages.end())
    return {};
  auto found = page->second->find(root);
  return found == page->second->end() ? ArrayRef<Root *>() : found->second;
}

Aliases::Page &Aliases::editPageOf(const Root *root) {
  std::shared_ptr<Page> &page = pages[getPageNumber(root)];
  if (page.use_count() != 1)
    page = page ? std::make_shared<Page>(*page) : std::make_shared<Page>();
  return *page;
}

/// Returns whether it is new.
bool Aliases::addPartner(const Root *root, Root *partner) {
  ArrayRef<Root *> known = of(root);
  size_t place =
      std::ranges::lower_bound(known, partner->index, {}, &Root::index) -
      known.begin();
  if (place != known.size() && known[place] == partner)
    return false;
  SmallVector<Root *, 2> &partners = editPageOf(root)[root];
  partners.insert(partners.begin() + place, partner);
  return true;
}

void Aliases::link(Root *a, Root *b) {
  if (a != b && addPartner(a, b))
    addPartner(b, a);
}

void Aliases::define(Root *root) {
  for (Root *source : root->sources) {
    for (Root *other : llvm::to_vector(of(source)))
      link(root, other);
    link(root, source);
  }
}

void Aliases::remove(const Root *root) {
  auto forget = [&](const Root *lone) {
    Page &page = editPageOf(lone);
    page.erase(lone);
    if (page.empty())
      pages.erase(getPageNumber(lone));
  };
  SmallVector<Root *> others(of(root));
  for (Root *other : others)
    if (of(other).size() == 1)
      forget(other);
    else
      llvm::erase(editPageOf(other)[other], root);
  if (!others.empty())
    forget(root);
}

bool Aliases::join(const Aliases &other) {
  bool changed = false;
  for (const auto &[number, page] : other.pages) {
    auto [own, isNew] = pages.try_emplace(number, page);
    changed |= isNew;
    if (own->second == page)
      continue;
    for (const auto &[root, partners] : *page)
      if (of(root) != ArrayRef(partners))
        for (Root *partner : partners)
          changed |= addPartner(root, partner);
  }
  return changed;
}

} // namespace pipeline_run::deallocate
