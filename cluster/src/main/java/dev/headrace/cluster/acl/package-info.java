/** Kafka's ACL model: which entries are valid, how they change, and what they let a caller do. The server enforces it. */
@NullMarked
package dev.headrace.cluster.acl;

import org.jspecify.annotations.NullMarked;
