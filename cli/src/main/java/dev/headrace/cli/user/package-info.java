/** The verbs of {@code headrace user}. A new password is salted here, and never leaves the command. */
@NullMarked
package dev.headrace.cli.user;

import org.jspecify.annotations.NullMarked;
