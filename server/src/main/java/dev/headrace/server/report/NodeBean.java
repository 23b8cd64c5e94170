package dev.headrace.server.report;

import java.lang.management.ManagementFactory;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import javax.management.JMException;
import javax.management.MalformedObjectNameException;
import javax.management.ObjectName;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves a node's report to JMX, whose threads may wait. */
final class NodeBean implements NodeMXBean {
    private static final Logger LOG = LoggerFactory.getLogger(NodeBean.class);
    private static final long TIMEOUT_SECONDS = 10;

    private final Reports reports;

    private NodeBean(Reports reports) {
        this.reports = reports;
    }

    static void register(Reports reports) {
        try {
            ManagementFactory.getPlatformMBeanServer().registerMBean(new NodeBean(reports), name(reports));
        } catch (JMException e) {
            LOG.warn("This node's report is not available through JMX: {}", e.toString());
        }
    }

    static void unregister(Reports reports) {
        try {
            ManagementFactory.getPlatformMBeanServer().unregisterMBean(name(reports));
        } catch (JMException e) {
            LOG.debug("This node's report was not registered with JMX", e);
        }
    }

    /** One JVM may hold nodes of several clusters. */
    private static ObjectName name(Reports reports) throws MalformedObjectNameException {
        return new ObjectName(
                "dev.headrace:type=Node,cluster=" + reports.image().clusterId() + ",node=" + reports.localId());
    }

    @Override
    public NodeReport getReport() {
        return await(reports.admit(reports::ownReport));
    }

    @Override
    public String getReportJson() {
        return await(reports.admit(reports::ownReportJson));
    }

    @SuppressWarnings("UnusedException") // A remote client could not load the cause's class.
    private static <T> T await(CompletableFuture<T> report) {
        try {
            return report.orTimeout(TIMEOUT_SECONDS, TimeUnit.SECONDS).join();
        } catch (CompletionException e) {
            throw new IllegalStateException("No report: " + e.getMessage());
        }
    }
}
