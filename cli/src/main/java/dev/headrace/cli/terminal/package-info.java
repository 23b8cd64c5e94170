/** What every command shares: its streams, its failures, tables, JSON, signals and logging. */
@NullMarked
package dev.headrace.cli.terminal;

import org.jspecify.annotations.NullMarked;
