package dev.headrace.server.report;

/** A node as JMX shows it, under {@code dev.headrace:type=Node,cluster=ID,node=N}. Each read makes a new report. */
public interface NodeMXBean {
    NodeReport getReport();

    String getReportJson();
}
