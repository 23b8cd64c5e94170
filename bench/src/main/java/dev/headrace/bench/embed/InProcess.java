package dev.headrace.bench.embed;

/** A broker that runs in this JVM until it is closed. */
record InProcess(String bootstrap, AutoCloseable broker) {}
