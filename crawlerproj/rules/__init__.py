"""Pure decisions about URLs and hosts: no I/O, no Scrapy."""
