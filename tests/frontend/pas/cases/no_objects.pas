.info
.endInfo
