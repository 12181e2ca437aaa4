#pragma once

// Container files, outside any job. T is Datum, Value, a generated class or a plain struct.
// A path is local, and "-" is standard input or output.

#include <exception>
#include <iterator>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "millrace/avro/container.hpp"

namespace millrace::avro {
namespace detail {

/// All of FileReader that does not depend on T.
class FileBlockReader {
 public:
  FileBlockReader(const std::string& path, const ReaderSchema& reader, std::size_t max_block_size);
  ~FileBlockReader();

  [[nodiscard]] const Resolver& resolver() const;
  [[nodiscard]] const Metadata& metadata() const;
  std::optional<Block> next();
  /// Throws an IoError that names the block last read.
  [[noreturn]] void refuse(const BadData& error) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// All of FileWriter that does not depend on T.
class FileBlockWriter {
 public:
  /// `schema_json` is written as it is.
  FileBlockWriter(const std::string& path, std::string_view schema_json,
                  const WriteOptions& options);
  /// Appends.
  FileBlockWriter(const std::string& path, const Schema& schema);
  ~FileBlockWriter() noexcept(false);

  BlockWriter& blocks();
  void close();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace detail

/// Reads the records of a file in order: `for (const User& user : FileReader<User>(path))`.
/// Damage is an IoError that names the file and offset, after the records of the blocks before it.
template <class T = Datum>
class FileReader {
 public:
  class Iterator {
   public:
    using value_type = T;
    using difference_type = std::ptrdiff_t;

    explicit Iterator(FileReader& reader) : reader_(&reader), record_(reader.next()) {}
    const T& operator*() const { return *record_; }
    Iterator& operator++() {
      record_ = reader_->next();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return record_ == nullptr; }

   private:
    FileReader* reader_;
    const T* record_;
  };

  /// Generic records have the file's schema; any other type is resolved to its own.
  explicit FileReader(const std::string& path, std::size_t max_block_size = kDefaultMaxBlockSize)
      : blocks_(path, detail::ReaderSchema::of<T>(), max_block_size) {}
  FileReader(const std::string& path, const std::optional<Schema>& reader,
             std::size_t max_block_size = kDefaultMaxBlockSize)
    requires detail::Generic<T>
      : blocks_(path, {reader}, max_block_size) {}

  [[nodiscard]] const Schema& writer_schema() const { return blocks_.resolver().writer(); }
  [[nodiscard]] const Metadata& metadata() const { return blocks_.metadata(); }

  /// Null at the end. The record, and any views in it, last until the next call.
  [[gnu::always_inline]] const T* next() {
    try {
      for (;;) {
        if (const T* record = cursor_.next()) return record;
        const std::optional<detail::Block> block = blocks_.next();
        if (!block) return nullptr;
        cursor_.start(*block, blocks_.resolver());
      }
    } catch (const BadData& error) {
      blocks_.refuse(error);
    }
  }

  Iterator begin() { return Iterator(*this); }
  static std::default_sentinel_t end() { return {}; }

 private:
  detail::FileBlockReader blocks_;
  detail::BlockCursor<T> cursor_;
};

/// Writes a file, which appears whole at close() and replaces any earlier one. The destructor
/// closes it, and may throw; but if an exception is passing, all that was written is dropped.
template <class T = Datum>
class FileWriter {
 public:
  explicit FileWriter(const std::string& path, const WriteOptions& options = {})
    requires(!detail::Generic<T>)
      : values_(schema_of<T>()), output_(path, schema_of<T>().to_json(), options) {}
  FileWriter(const std::string& path, const Schema& schema, const WriteOptions& options = {})
    requires detail::Generic<T>
      : values_(schema), output_(path, (schema.require_valid(), schema.to_json()), options) {}

  /// Adds to a whole file, in its codec. Throws Error unless its schema has the same encoding and
  /// meaning.
  static FileWriter append_to(const std::string& path)
    requires(!detail::Generic<T>)
  {
    return {Append{}, path, schema_of<T>()};
  }
  static FileWriter append_to(const std::string& path, const Schema& schema)
    requires detail::Generic<T>
  {
    return {Append{}, path, schema};
  }

  /// If the record does not fit the schema, throws Error and writes nothing of it.
  void write(const T& record) {
    output_.blocks().add([&](detail::StringWriter& out) { values_.write(out, record); });
  }

  void close() { output_.close(); }

 private:
  struct Append {};
  FileWriter(Append /*tag*/, const std::string& path, const Schema& schema)
      : values_(schema), output_(path, schema) {}

  detail::ValueWriter values_;
  detail::FileBlockWriter output_;
};

}  // namespace millrace::avro
