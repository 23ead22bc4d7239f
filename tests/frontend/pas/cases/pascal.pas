{ Lists the records }
unit UserScript;
end.
