"""Limits on input, set well above real use, so that a hostile or damaged file is refused at once."""

MIB = 1024 * 1024

MAX_PEX_BYTES = 32 * MIB  # also for a script unpacked from an archive
MAX_TEXT_FILE_BYTES = 256 * MIB  # IR JSON, sidecars, .story and .pas
MAX_BINDINGS_BYTES = 4 * MIB
MAX_TRANSLATION_BYTES = 64 * MIB  # a PO file or a language table
MAX_PLAYTHROUGH_BYTES = 4 * MIB
MAX_MESSAGE_BYTES = 512 * MIB  # to the language server: a whole file, with its escapes
MAX_PAGE_ASSET_BYTES = 256 * MIB  # all the pictures and sounds in one page
MAX_LINE_LENGTH = MIB  # characters in a line of .story or .pas
MAX_NESTING = 100  # of JSON, of brackets in a .story, and of a plugin's groups and structs
MAX_BLOCK_DEPTH = 40  # of `if` blocks and options' bodies
MAX_TEXT_VARIANTS = 2000  # of a line or a choice with values in it, in the IR
MAX_FAULTS_PER_FILE = 50
MAX_PLUGIN_BYTES = 4096 * MIB
MAX_RECORD_BYTES = 64 * MIB  # one plugin record, unpacked
MAX_STRING_TABLE_BYTES = 64 * MIB  # also unpacked from an archive
MAX_STRING_TABLE_ENTRIES = 1_000_000
MAX_ARCHIVE_ENTRIES = 1_000_000
MAX_ARCHIVE_SCRIPT_BYTES = 1024 * MIB  # all the scripts in one archive, unpacked
