#include "passes/dataflow/value_graph.h"

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/strong_components.hpp>

namespace mixtune {

ValueGraph<UnitId> value_graph(const Model &model) {
  List<ValueGraph<UnitId>::Operation, NodeId> operations;
  operations.reserve(model.nodes.size());
  for (const Node &node : model.nodes) operations.add({node.op, node.parent, node.unit});
  return {std::move(operations), model.units.size()};
}

std::vector<int> find_components(std::size_t vertices, const Edges &edges) {
  const boost::compressed_sparse_row_graph<> graph(boost::edges_are_unsorted_multi_pass, edges.begin(), edges.end(),
                                                   vertices);
  std::vector<int> numbers(vertices);
  const int count = boost::strong_components(
      graph, boost::make_iterator_property_map(numbers.begin(), get(boost::vertex_index, graph)));
  // Tarjan's algorithm numbers a component after all that it reaches.
  for (int &number : numbers) number = count - 1 - number;
  return numbers;
}

} // namespace mixtune
