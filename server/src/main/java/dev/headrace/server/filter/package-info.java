/** The record path of views: tests records against a filter, and builds what a view's reader is sent. */
@NullMarked
package dev.headrace.server.filter;

import org.jspecify.annotations.NullMarked;
