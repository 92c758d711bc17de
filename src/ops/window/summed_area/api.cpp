#include "ops/runtime/driver.hpp"
#include "ops/window/api/operands.hpp"
#include "ops/window/cells.hpp"
#include "ops/window/summed_area/carry.hpp"
#include "ops/window/summed_area/table.hpp"

namespace rowcol {
namespace window {
namespace {

Dims table_shape(const View& image, Plane plane) {
  const auto [rows, columns] = plane.extents(image);
  return plane.resized(image, {rows + 1, columns + 1});
}

const char* build_tables(const Context& context, const Image& source, const Image& table) {
  if constexpr (gpu::is_built) {
    if (context.gpu() != nullptr) {
      for_each_substack(source, [&](int64_t first, int64_t count) {
        summed_area_on_gpu(*context.gpu(), source.from(first, count), table.from(first, count));
      });
      return suits_warps(source) ? "warps" : "tiles";
    }
  }
  summed_area_on_cpu(source, table);
  return "bands";
}

struct SummedArea {
  const SummedAreaOptions& options;
  const View& a;
  Plane plane = checked_plane(a, options.axes);

  auto inputs() const { return std::array{Operand{&a, "a"}}; }

  Signature<1> describe() const {
    if (max(a.shape[plane.rows], a.shape[plane.columns]) == std::numeric_limits<int64_t>::max())
      fail(ErrorKind::value, "the table of {} would be too large", to_string(a.shape));
    ResultSpec table = image_result(table_shape(a, plane), table_type(a.dtype), options.out);
    if (a.size() == 0) table.is_writable = {};  // It is filled as one run of memory.
    return {.results = {std::move(table)}, .may_tile = a.size() > 0};
  }

  void run(Context& context, Results results) const {
    if (a.size() == 0) return context.fill(results[0], 0);
    const Image source = readable_image(context, a, plane);
    write_image(context, results[0], plane, [&](const Image& table) {
      context.timed([&] { return build_tables(context, source, table); });
    });
  }

  /// In bands, since joining tiles both ways would subtract. The table's last line stays on the GPU and
  /// carries the sums from band to band, so a part of a stack has all its bands before the next part starts.
  void run_in_tiles(Context& context, Results results) const {
    const MutableView& table = results[0];
    const int along = a.shape[plane.across()] / 16 > a.shape[plane.down()] ? plane.across() : plane.down();
    const int64_t length = a.shape[along];
    std::vector<int> cut;
    for (int axis = 0; axis < plane.across(); ++axis) {
      if (axis != plane.down()) cut.push_back(axis);
    }
    cut.push_back(along);
    const auto pieces = [&](const Box& box) {
      View images = a;
      MutableView tables = table;
      for (std::size_t i = 0; i + 1 < cut.size(); ++i) {
        images = part_of(images, cut[i], box[i]);
        tables = part_of(tables, cut[i], box[i]);
      }
      if (box.back().count == length) return Pieces{{images}, {tables}};
      return Pieces{{part_of(images, along, box.back())},
                    {part_of(tables, along, box.back()), tables.slice(along, length, 1)}};
    };
    std::vector<TileAxis> axes;
    for (const int axis : cut) {
      TileAxis& added = axes.emplace_back(free_axis(a, axis));
      added.grain = max(added.grain, free_axis(table, axis).grain);
    }
    run_job(context, {axes, pieces, [&](const Tile& tile) { add_band(tile, along); }});
  }

  void add_band(const Tile& tile, int along) const {
    Context& context = tile.context;
    if (tile.outputs.size() == 1)
      return run_nested(context, SummedArea{options, tile.inputs[0]}, tile.outputs);
    const View band = plane.joined(tile.inputs[0]);
    const MutableView carry = plane.joined(tile.outputs[1]);
    const Plane joined = plane.joined();
    const MutableView own = context.temporary(table_shape(band, joined), carry.dtype);
    run_nested(context, SummedArea{options, band, joined}, {&own, 1});
    if (tile.box.back().first > 0) {
      const Image cells = as_image(own, joined).value();
      for_each_cell(context, {cells.rows, cells.columns, cells.channels, cells.images},
                    AddCarry{cells, readable_image(context, carry, joined)});
    }
    const int axis = along == plane.down() ? joined.down() : joined.across();
    context.copy(own.slice(axis, 0, band.shape[axis]), plane.joined(tile.outputs[0]));
    context.copy(own.slice(axis, band.shape[axis], 1), carry);
  }
};

}  // namespace
}  // namespace window

Array summed_area(const View& a, const SummedAreaOptions& options) {
  return drive<window::SummedArea>("summed_area", options, a);
}

}  // namespace rowcol
