// Starts a page that has only the reader.

Promise.all([loadStory(), unpack("book")]).then(([story, book]) => new Reader(story, book).open(book.start));
