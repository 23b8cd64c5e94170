/** {@code headrace tls}: a small authority for a cluster's nodes, kept in a directory. It talks to no node. */
@NullMarked
package dev.headrace.cli.tls;

import org.jspecify.annotations.NullMarked;
