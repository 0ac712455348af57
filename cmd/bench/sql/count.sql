SELECT count(*) AS stored FROM requests;
