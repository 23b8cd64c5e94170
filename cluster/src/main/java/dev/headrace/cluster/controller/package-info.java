/** Decisions: turns a request and the current image into commands, or into a refusal. */
@NullMarked
package dev.headrace.cluster.controller;

import org.jspecify.annotations.NullMarked;
