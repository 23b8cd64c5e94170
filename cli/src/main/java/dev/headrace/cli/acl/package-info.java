/** {@code headrace acl}. */
@NullMarked
package dev.headrace.cli.acl;

import org.jspecify.annotations.NullMarked;
